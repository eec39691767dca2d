"""How a question's marking is shared out and checked. All of it is off until a teacher asks."""

from dataclasses import dataclass

_LOTS = 2**31
_GOLDEN_STEP = 1_327_217_885
_DECOYS_PER_CHECK = 3


@dataclass(frozen=True)
class Marking:
    markers: tuple[int, ...] = ()
    """The reviewers who may see the question. With none named, all of the course's may."""
    double_share: float = 0.0
    check_share: float = 0.0
    """The chance that a check answer comes along with each answer that a reviewer claims."""
    qualifying_answers: int = 0
    qualifying_share: float = 0.8
    """Of those answers, the share on which a new reviewer must give the known total."""
    admitted: tuple[int, ...] = ()
    """The reviewers whom a teacher has let off the qualifying round."""

    @property
    def blind_share(self) -> float:
        """Ordinary tasks that get no help: first marks of two, and cover for the check answers."""
        return max(self.double_share, _DECOYS_PER_CHECK * self.check_share)


def lot(seed: int, unit_id: int) -> float:
    """A number in [0, 1) that depends on neither the text nor its grade.

    Steps of the golden ratio from a random start give each unit the same chance of falling below
    a share, and give even a small class close to that share.
    """
    return (seed + unit_id * _GOLDEN_STEP) % _LOTS / _LOTS
