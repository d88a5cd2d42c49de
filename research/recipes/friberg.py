"""Fit the shipped Friberg model on the Lakh training split: python -m research.recipes.friberg"""

from melodicity.methods import shipped_model_path
from melodicity.methods.friberg.fitting import fit_examples
from research.corpora.band_table import band_table


def main() -> None:
    model = fit_examples(band_table("train").examples())
    model.save(shipped_model_path("friberg"))
    print(f"Fitted on {model.settings['pieces']} pieces: {shipped_model_path('friberg')}")


if __name__ == "__main__":
    main()
