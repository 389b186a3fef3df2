"""What a note says about a mention: its section, and the cues around it."""
