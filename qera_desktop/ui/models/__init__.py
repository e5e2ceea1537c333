"""Getting, choosing and deleting models."""

from qera_desktop.ui.models.page import ModelsPage
from qera_desktop.ui.models.strip import ModelStrip

__all__ = ["ModelStrip", "ModelsPage"]
