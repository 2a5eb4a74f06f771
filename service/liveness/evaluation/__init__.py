"""Error rates and thresholds from labelled captures. Nothing here needs torch."""
