// The model that explains each dataset's documents.
MATCH (dataset:Dataset) WHERE dataset.model_file IS NOT NULL
RETURN dataset.name AS dataset, dataset.model AS model, dataset.model_file AS file
