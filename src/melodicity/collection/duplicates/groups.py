"""Disjoint sets."""


class Groups:
    """Of the rows from 0 up to `size`. Each group is led by its least row."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))
        self._is_alone = [True] * size

    def leader(self, row: int) -> int:
        parent = self._parent
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    def leaders(self) -> list[int]:
        return [self.leader(row) for row in range(len(self._parent))]

    def is_alone(self, row: int) -> bool:
        return self._is_alone[row]

    def join(self, one: int, other: int) -> None:
        least, greater = sorted((self.leader(one), self.leader(other)))
        self._parent[greater] = least
        self._is_alone[one] = self._is_alone[other] = False
