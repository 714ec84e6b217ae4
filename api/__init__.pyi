from . import sims as sims
from . import theory as theory
