"""The widgets. Each reads layers, calls one public function and shows the result."""
