{{/* The name of what belongs to the whole cluster, where two releases must not meet. */}}
{{- define "greeting.name" -}}
{{ .Release.Namespace }}-{{ .Release.Name }}
{{- end }}

{{- define "greeting.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}
