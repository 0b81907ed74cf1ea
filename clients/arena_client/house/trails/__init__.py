"""The house bots for Trails. From the weakest, they are `rambler`, `surveyor` and `settler`."""
