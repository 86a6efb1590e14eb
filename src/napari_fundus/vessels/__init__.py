"""From a photograph to a mask of its vessels."""
