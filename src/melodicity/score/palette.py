"""The colour of each role, from Okabe and Ito's palette, which colour-blind readers can tell apart."""

from melodicity.score import Role

ROLE_COLOURS: dict[Role, str] = {
    Role.MELODY: "#D55E00",
    Role.DOUBLING: "#E69F00",
    Role.COUNTERMELODY: "#0072B2",
    Role.ACCOMPANIMENT: "#4D4D4D",
    Role.BASS: "#009E73",
    Role.DRUMS: "#56B4E9",
    Role.EFFECT: "#CC79A7",
}
