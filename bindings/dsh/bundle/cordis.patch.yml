- insert:
    - id: session-delete
      name: session-delete-dsh
