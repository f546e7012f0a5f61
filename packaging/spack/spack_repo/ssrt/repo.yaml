repo:
  namespace: ssrt
  api: v2.0
