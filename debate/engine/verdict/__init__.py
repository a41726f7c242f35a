"""From the first answer to the verdict: ballots, their pooling, the claim check and the reasons."""
