"""The readers of topics and questions, from a path."""

from debate.inputs import questions, topics


def read_topics(path, *, encoding=None, **options):
    return topics.read_topics(topics.open_topics(path, encoding), **options)


def read_questions(path, **options):
    return questions.read_questions(topics.open_topics(path), path.parent, **options)
