"""What every reader promises about a `Score`."""

import numpy as np

from melodicity.score import Score, unfold


def check_soundness(score: Score) -> None:
    notes, bars, tempo = score.notes, score.bars, score.tempo
    assert np.all((notes.onset >= 0) & (notes.duration >= 0) & np.isfinite(notes.end))
    assert np.all(np.diff(notes.onset) >= 0)
    assert np.all((notes.pitch >= 0) & (notes.pitch <= 127))
    assert np.all((notes.velocity >= 1) & (notes.velocity <= 127))
    assert np.all((notes.program >= -1) & (notes.program <= 127))
    assert np.all(
        (notes.part >= 0) & (notes.part < len(score.parts)) & (notes.staff >= 0) & (notes.voice >= 0)
    )
    assert bars.onset[0] == 0
    assert np.all(bars.duration > 0)
    assert np.allclose(bars.onset[1:], (bars.onset + bars.duration)[:-1])
    assert notes.end.max(initial=0) <= bars.onset[-1] + bars.duration[-1] + 1e-3
    assert np.all((bars.numerator > 0) & (bars.denominator > 0))
    assert np.all(np.abs(bars.key) <= 7)
    assert np.all(np.isfinite(notes.level) & np.isfinite(score.seconds[1]))
    assert all(lyric.onset >= 0 and lyric.part in (None, *range(len(score.parts))) for lyric in score.lyrics)
    assert all(chord.onset >= 0 and str(chord) for chord in score.chords)
    assert np.all(score.pedal.end > score.pedal.onset) and np.all(score.pedal.ring_until(notes) >= notes.end)
    played, rows, _ = unfold(score)
    assert np.array_equal(played.notes.pitch, notes.pitch[rows]) and np.all(np.isfinite(played.seconds[1]))
    assert tempo.onset[0] == 0 and np.all(np.diff(tempo.onset) >= 0) and np.all(tempo.qpm > 0)
    assert score.source is not None and len(np.unique(score.source.note)) == len(notes)
    assert np.all(score.source.place[:, 0] >= 0)
