"""Loading the classifiers that options name."""

from handcue.core.classifier import Classifier
from handcue.core.options import Options
from handcue.core.report import ForegroundJudge
from handcue.core.rules import RuleSet


def load_classifier(options: Options) -> Classifier:
    return RuleSet.built_in()


def load_foreground_judge() -> ForegroundJudge | None:
    return None
