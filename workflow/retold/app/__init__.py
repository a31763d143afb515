"""The page that `retold open` serves. It knows a study only through `retold.api`."""
