"""The textures of Soum-Fontez et al. (2021), section 2.3. Each detector has its own module."""

from melodicity.theory.textures.detect import KINDS, Texture, find_textures, texture_table, textures

__all__ = ["KINDS", "Texture", "find_textures", "texture_table", "textures"]
