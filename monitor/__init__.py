"""How often clinicians correct the AI's next-appointment line."""

import os

# In a clone, sql/ and reports/ lie beside this package, though an install puts them inside it.
_clone = os.path.dirname(__path__[0])  # noqa: PTH120
if os.path.isfile(f"{_clone}/sql/history.sql"):  # noqa: PTH113
    __path__.append(_clone)
