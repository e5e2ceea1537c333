"""The widgets and drawing that several pages share."""
