"""Failures that are not bugs. Each message says what happened and what to do next."""


class QeraError(Exception):
    """A problem with the input or the environment, in words that a user can act on."""


class Stopped(QeraError):
    """The user stopped the work."""

    def __init__(self) -> None:
        super().__init__("Stopped.")


class ModelError(QeraError):
    """The model could not be loaded, or failed during a call."""


class ModelLost(ModelError):
    """The failure lies with the model's process, not with the call that met it."""


class NoModel(QeraError):
    """No model is installed yet."""
