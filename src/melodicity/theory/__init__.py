"""What holds whatever the method: textures, phrases, beats and spelling."""
