- insert:
    - id: tailtower-pill
      name: tailtower-pill
