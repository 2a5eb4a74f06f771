"""Finding faces, judging capture quality, and cutting crops."""
