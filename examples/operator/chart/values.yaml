installCRDs: true
crdAnnotations:
  # Deleting a CRD deletes all its objects, so an uninstall leaves it.
  helm.sh/resource-policy: keep
