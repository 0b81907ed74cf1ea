"""Everything on disk: tables, migrations, queries and the batching writer."""
