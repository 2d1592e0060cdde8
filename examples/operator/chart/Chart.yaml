apiVersion: v2
name: greeting-operator
description: The API, account and permissions of the example operator
version: 0.1.0
