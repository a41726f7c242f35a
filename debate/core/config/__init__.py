"""The files that users edit: settings, stances and translated text."""
