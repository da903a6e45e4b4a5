"""What the pages share: navigation, the store, the job runner, the view state and widgets."""
