"""Dice whose faces a test chooses."""

import random
from collections import deque

from engine.dice import Dice, SeededDice


class ScriptedDice(Dice):
    """Gives the loaded faces in order, and fails if a move wants more or other than that."""

    def __init__(self, *faces):
        self.faces = deque(faces)

    def load(self, *faces):
        self.faces.extend(faces)

    def face(self, index, sides):
        assert self.faces, "the move rolled more dice than were scripted"
        face = self.faces.popleft()
        assert 1 <= face <= sides, f"{face} is no face of a d{sides}"
        return face


class RandomDice(Dice):
    def __init__(self, seed):
        self.random = random.Random(seed)

    def face(self, index, sides):
        return self.random.randint(1, sides)


class EndlessDice(RandomDice):
    """Set `service.dice.scripted` to this to make all of the service's rolls follow a seed."""

    # LoadedDice uses its scripted dice for as long as `faces` is true.
    faces = True


class LoadedDice:
    """A dice maker for the service: loaded faces while there are any, then the real dice."""

    def __init__(self):
        self.scripted = ScriptedDice()
        self.load = self.scripted.load

    def __call__(self, *source):
        scripted = self.scripted

        class Mixed(SeededDice):
            def face(self, index, sides):
                return (scripted if scripted.faces else super()).face(index, sides)

        return Mixed(*source)
