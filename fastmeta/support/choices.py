"""The values that options take. The command line lists them without loading what they name."""

IDIOM_METHODS = ("ranker", "paper")
METAPHOR_METHODS = ("context", "transfer", "paper", "agg", "wordnet")
RANKINGS = ("count", "pmi", "log-likelihood")
FORMATS = ("table", "tsv", "csv", "jsonl", "json", "parquet")
ANNOTATED_FORMATS = ("conllu", "vertical")
KERNELS = ("tokenize", "ngrams", "phrases", "relations", "detector", "jsd", "factorize")
INPUT_FORMATS = (
    "text", "jsonl", "parquet", "wet", "table", "conllu", "vertical", "leipzig", "docx", "html", "xml", "subtitles",
)  # fmt: skip
