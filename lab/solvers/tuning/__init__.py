"""What makes `auto` fast. No lesson depends on anything in this folder."""
