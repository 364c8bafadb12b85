"""Reading an LDA model's topics, and choosing how many to have."""

from wordvane.analysis.topics.choice import TopicChoice, choose_topics
from wordvane.analysis.topics.description import Topic, Topics, topics

__all__ = ["Topic", "TopicChoice", "Topics", "choose_topics", "topics"]
