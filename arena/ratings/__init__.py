"""Rule sets: from results to standings. Pure."""
