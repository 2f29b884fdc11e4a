"""Concept lattices and the term associations that they give. No text here."""

from shortexp.lattice.associations import MEASURES, term_associations
from shortexp.lattice.concept_lattice import ConceptLattice
from shortexp.lattice.resources import TooLargeError

__all__ = ["MEASURES", "ConceptLattice", "TooLargeError", "term_associations"]
