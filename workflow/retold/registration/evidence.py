from retold.registration.journal import foreign_scores as foreign_scores
from retold.registration.journal import note as note
