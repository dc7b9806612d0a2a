"""The public names. `lazy_loader` reads this file, so each is listed once."""

from .corpus.reader import Corpus as Corpus
from .graph.divergence import jsd_matrix as jsd_matrix
from .graph.divergence import jsd_neighbors as jsd_neighbors
from .graph.factorization import factorize as factorize
from .idioms.concordance import search as search
from .idioms.delimiting import delimit_idioms as delimit_idioms
from .idioms.evaluation import evaluate_idioms as evaluate_idioms
from .idioms.finding import count_idioms as count_idioms
from .idioms.finding import find_idioms as find_idioms
from .idioms.finding import idiom_coverage as idiom_coverage
from .idioms.mining import mine_idioms as mine_idioms
from .metaphors.associations.listing import find_associations as find_associations
from .metaphors.edited import summarize_metaphors as summarize_metaphors
from .metaphors.evaluation.judges import judging_sheet as judging_sheet
from .metaphors.evaluation.measuring import evaluate_metaphors as evaluate_metaphors
from .metaphors.finding import find_metaphors as find_metaphors
from .metaphors.model.learning import learn_metaphors as learn_metaphors
from .metaphors.model.saved import load_model as load_model
from .metaphors.naming.listing import list_domains as list_domains
from .metaphors.pairs import score_pairs as score_pairs
from .metaphors.tagging import tag_metaphors as tag_metaphors
from .ngrams.counting import count_ngram_ids as count_ngram_ids
from .ngrams.counting import count_ngrams as count_ngrams
from .ngrams.index import NgramIndex as NgramIndex
from .ngrams.listing import export_ngrams as export_ngrams
from .ngrams.listing import top_ngrams as top_ngrams
from .ngrams.merging import merge_indexes as merge_indexes
from .profiling.kernels import profile_kernels as profile_kernels
from .relations.evaluation import evaluate_extractor as evaluate_extractor
from .relations.table import extract_relations as extract_relations
from .relations.training import train_extractor as train_extractor
from .report.writing import write_report as write_report
from .support.errors import FastmetaError as FastmetaError

__version__: str
