"""The whole state of a training after an epoch, in one file, from which it goes on bit for bit."""

import json
from dataclasses import asdict
from pathlib import Path

from rlstm.backend import Array
from rlstm.data.files import read_arrays, write_arrays
from rlstm.errors import InputError
from rlstm.training.loop import Epoch, Trainer


class Checkpoint:
    def __init__(self, trainer: Trainer, path: Path) -> None:
        self._trainer, self.path = trainer, path
        self._data = [split.fingerprint for split in trainer.task.splits[:2]]

    def _arrays(self) -> dict[str, Array]:
        trainer, arrays = self._trainer, dict[str, Array]()
        for j, optimiser in enumerate(trainer.optimisers):
            arrays |= {f"{j}.last": trainer.learned[j], f"{j}.best": trainer.kept[j]}
            arrays |= {f"{j}.moment{k}": moment for k, moment in enumerate(optimiser.moments)}
        return arrays | ({"unaveraged": trainer.average.other} if trainer.average else {})

    def write(self) -> None:
        trainer = self._trainer
        state = {
            "data": self._data,
            "rng": trainer.rng.bit_generator.state,
            "steps": [optimiser.steps for optimiser in trainer.optimisers],
            "epochs": [asdict(epoch) for epoch in trainer.epochs],
        }
        write_arrays(self.path, self._arrays(), {"state": json.dumps(state)})

    def read(self) -> None:
        trainer = self._trainer
        arrays, notes = read_arrays(self.path)
        shapes = {name: array.shape for name, array in self._arrays().items()}
        if "state" not in notes or shapes != {name: array.shape for name, array in arrays.items()}:
            raise InputError(f"{self.path} is not the checkpoint of this run")
        state = json.loads(notes["state"])
        if state["data"] != self._data:
            raise InputError("--resume: the training or dev examples are not those of this run")
        if len(state["epochs"]) > trainer.recipe.epochs:
            raise InputError(f"--resume: the run has had {len(state['epochs'])} --epochs already")
        for name, array in self._arrays().items():
            array[...] = trainer.backend.xp.asarray(arrays[name])
        trainer.rng.bit_generator.state = state["rng"]
        for optimiser, steps in zip(trainer.optimisers, state["steps"], strict=True):
            optimiser.steps = steps
        trainer.epochs = [Epoch(**epoch) for epoch in state["epochs"]]
