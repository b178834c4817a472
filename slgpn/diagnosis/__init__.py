"""From a recording to a diagnosis: the model, the prototypes and the catalog."""
