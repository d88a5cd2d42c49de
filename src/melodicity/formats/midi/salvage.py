"""The music in a damaged track.

Nearly any bytes can be read as MIDI messages, so grammar alone cannot tell music from garbage. The test
is musical: real notes are released. A reading earns trust with each note-off that answers a note-on, loses
it with each note that is left unanswered, and is kept up to where its trust was highest. After a fault,
reading resumes at the first byte from which trust is earned again.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from melodicity.formats.limits import MAX_SALVAGE_STEPS, check_limit
from melodicity.formats.midi.chunks import PADDING, TRACK_END, Chunk
from melodicity.formats.midi.damage import Damage
from melodicity.formats.midi.events import (
    BEND,
    CONTROL,
    DRUM_CHANNEL,
    KEY_PRESSURE,
    NOTE_OFF,
    NOTE_ON,
    SYSEX,
    number_bytes,
)
from melodicity.formats.midi.lenient import Step, read_step

_ANSWERED, _PLAUSIBLE, _UNANSWERED, _ODD = 3, 1, -1, -3
_CONVINCING, _HOPELESS = 8, -48
_PATIENCE = 256
"""Messages within which a resumed reading must convince."""
_WIDEST_GAP = 64
"""Bytes. After a longer gap so much time is lost that the rest of the track would be out of place."""
_WIDEST_GAP_IN_HEADINGS = 4096
_LONGEST_NOTE, _LONGEST_REST = 16, 4096  # quarter notes

_SKIPPED = "skipped a fault; notes may be missing, and later ones early"
_UNREADABLE = "the rest of the track is unreadable and lost"
_AFTER_END = "the track goes on after its end mark, and was read on"

Timed = list[tuple[int, bytes]]
"""Messages with their ticks."""
Faults = dict[str, list[int]]
"""The ticks at which each kind of fault was found."""


@dataclass
class Salvager:
    data: bytes
    ticks_per_quarter: int
    damage: list[Damage] = field(default_factory=list)
    steps_taken: int = 0

    def salvage(self, chunk: Chunk, number: int) -> bytes:
        """A well-formed track with what can be trusted in `chunk`. `damage` says what is lost."""
        timed: Timed = []
        faults: Faults = defaultdict(list)
        at, tick, running, ended = chunk.start, 0, 0, False
        steps, _ = self._read(at, chunk, running)
        while True:
            stretch = []
            for step in steps:
                tick = max(tick + step.delta, 0)
                if step.fault or (ended and step.message != TRACK_END):
                    faults[step.fault or _AFTER_END].append(tick)
                ended = step.message == TRACK_END
                if step.message and not ended:
                    stretch.append((tick, step.message))
                    running = step.message[0] if step.message[0] < SYSEX else running
                at = step.end
            finished = at == chunk.end or (ended and not self.data[at : chunk.end].strip(PADDING))
            timed += stretch if finished and ended and not faults else self._close_notes(stretch, tick)
            if finished:
                break
            start, steps = self._resume(at, chunk, running)
            faults[_SKIPPED if steps else _UNREADABLE].append(tick)
            if not steps:
                break
            at = start
        self._warn(chunk, number, faults, tick)
        return _track_bytes(timed, tick)

    def _resume(self, at: int, chunk: Chunk, running: int) -> tuple[int, list[Step]]:
        for start in range(at, min(at + (_WIDEST_GAP if running else _WIDEST_GAP_IN_HEADINGS), chunk.end)):
            for timeless in (False, True) if self.data[start] > 127 else (False,):
                steps, convincing = self._read(start, chunk, running, resumed=True, timeless=timeless)
                if convincing and steps[0].delta <= _LONGEST_NOTE * self.ticks_per_quarter:
                    return start, steps
        return chunk.end, []

    def _read(
        self, at: int, chunk: Chunk, running: int, *, resumed: bool = False, timeless: bool = False
    ) -> tuple[list[Step], bool]:
        """The trustworthy steps from `at` on, and whether they are enough to rule out chance."""
        steps: list[Step] = []
        witness = _Witness(running)
        trust = best = trusted = 0
        while trust - best > _HOPELESS and not (resumed and best < _CONVINCING and len(steps) > _PATIENCE):
            self.steps_taken += 1
            check_limit("messages to check in damaged tracks", self.steps_taken, MAX_SALVAGE_STEPS)
            step = read_step(self.data, at, chunk, witness.running, timeless=timeless and not steps)
            if not step or abs(step.delta) > _LONGEST_REST * self.ticks_per_quarter:
                break
            after_fault = any(earlier.fault for earlier in steps[-2:])
            if witness.sees_slip(self.data[at : at + 2], step, wary=after_fault or (resumed and not steps)):
                break
            change = witness.hear(step)
            if resumed and not steps and (step.fault or not step.message):
                break
            steps.append(step)
            trust, at = trust + change, step.end
            if at == chunk.end and step.message == TRACK_END:
                return steps, trust > 0 or best >= _CONVINCING
            if trust >= best:
                # Whatever causes a fault may lie in the message before it, unless that one proved itself.
                proved = change == _ANSWERED or step.message == TRACK_END
                best, trusted = trust, len(steps) - (not proved)
        return steps[:trusted], best >= _CONVINCING

    def _close_notes(self, stretch: Timed, end: int) -> Timed:
        """End the notes that sound where trust stops, and drop those that nothing vouches for."""
        held: dict[tuple[int, int], list[int]] = defaultdict(list)
        last_answer = -1
        for index, (_, message) in enumerate(stretch):
            if message[0] < KEY_PRESSURE:
                waiting = held[message[0] & 15, message[1]]
                if _is_note_on(message):
                    waiting.append(index)
                elif waiting:
                    waiting.pop()
                    last_answer = index
        dropped, endings = set(), []
        for (channel, key), waiting in held.items():
            never_released = channel == DRUM_CHANNEL and len(waiting) > 2
            for index in [] if never_released else waiting:
                if (
                    index < last_answer
                    and 0 < end - stretch[index][0] <= _LONGEST_NOTE * self.ticks_per_quarter
                ):
                    endings.append((end, bytes([NOTE_OFF | channel, key, 0])))
                else:
                    dropped.add(index)
        return [entry for index, entry in enumerate(stretch) if index not in dropped] + endings

    def _warn(self, chunk: Chunk, number: int, faults: Faults, last_tick: int) -> None:
        has_end = self.data.find(TRACK_END, chunk.start, chunk.end) >= 0
        if chunk.declared_end > chunk.end and not has_end:
            faults.pop(_UNREADABLE, None)
            self.damage.append(Damage("the track is cut off, and what follows is lost", [last_tick], number))
        elif chunk.declared_end != chunk.end and not faults:
            sizes = f"{chunk.end - chunk.start:,} bytes and declares {chunk.declared_end - chunk.start:,}"
            self.damage.append(Damage(f"the track has {sizes}; it was read to its end", [], number))
        self.damage += [Damage(fault, ticks, number) for fault, ticks in faults.items()]


class _Witness:
    """Follows a reading, and says how far each step speaks for it."""

    def __init__(self, running: int) -> None:
        self.running = running
        self._channels = {running & 15} if running else set()
        self._held: dict[tuple[int, int], int] = {}

    def sees_slip(self, first_bytes: bytes, step: Step, *, wary: bool) -> bool:
        """Whether the reading seems to be out of step with the bytes."""
        if not step.message or step.message[0] >= SYSEX:
            return False
        if wary and self._channels and step.message[0] & 15 not in self._channels:
            return True
        # Out of step, a status byte and its first data byte are taken for a long delta time.
        lead, key = first_bytes
        if step.stated or lead & 15 != self.running & 15:
            return False
        return lead & 0xF0 in (CONTROL, BEND) or (lead & 0xF0 == NOTE_ON and (lead & 15, key) in self._held)

    def hear(self, step: Step) -> int:
        message = step.message
        if not message:
            return _ODD
        if message[0] >= SYSEX:
            return _PLAUSIBLE
        self.running, channel = message[0], message[0] & 15
        known_channel = channel in self._channels
        self._channels.add(channel)
        if message[0] >= KEY_PRESSURE:
            return _PLAUSIBLE * (step.stated and known_channel)
        key = (channel, message[1])
        held = self._held.get(key)
        if _is_note_on(message):
            self._held[key] = (held or 0) + 1
            return 0 if held and channel == DRUM_CHANNEL else _UNANSWERED  # drums need no release
        self._held[key] = max((held or 0) - 1, 0)
        return _UNANSWERED if held is None else _ANSWERED * (held > 0)


def _is_note_on(message: bytes) -> bool:
    return message[0] >= NOTE_ON and message[2] > 0


def _track_bytes(timed: Timed, end: int) -> bytes:
    written, now = bytearray(), 0
    for tick, message in sorted(timed, key=lambda entry: entry[0]):
        written += number_bytes(tick - now) + message
        now = tick
    return bytes(written) + number_bytes(max(end - now, 0)) + TRACK_END
