from hypothesis import settings

# No deadline, because a first call compiles.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
