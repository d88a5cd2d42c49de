"""The app that `melodicity serve` opens: the report's page, with corrections, downloads and search.

`server` listens, `guards` turns strangers away, and `routes` answers. `library` does what the page asks, and
`store` keeps what the user brought. All work on music runs in the processes of `workers`: `jobs` shows a
piece, `steps` corrects it, `downloads` writes it, and `search` finds others like it.
"""
