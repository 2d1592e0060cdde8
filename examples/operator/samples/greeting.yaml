apiVersion: example.com/v1
kind: Greeting
metadata:
  name: welcome
spec:
  names: [Ada, Linus]
  language: "no"
  shout: false
