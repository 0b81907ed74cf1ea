"""Where things are inside the sandbox."""

BOT = "/bot"
KAGGLE_BOT = "/kaggle_simulations/agent"
"""A link to `BOT`, where bots that were written for Kaggle look for their files."""
SCRATCH = "/tmp"
CLIENT = "/run/arena/client"
BUILDS = "/run/arena/builds"
"""Every build, which only the template sees."""
SOURCE = "/run/arena/source"
"""The files that a build starts from."""
PACKAGES = "/run/arena/site-packages"
"""What was installed for the bot's requirements. The client knows a library by that name."""
STAGING = "/run/arena/staging"
"""Where the scratch space is before its parts are put in place."""
PROCESSORS = "/sys/devices/system/cpu"
NOBODY = 65534
LINK_DESCRIPTOR = 3
