//! `in-place` on Helm templates. The conformance part `helm` renders such files.

use crate::support::{Project, kube};

const FILE: &str = "chart/templates/crds.yaml";
const METADATA: &str = "metadata:
  {{- if .Values.keep }}
  annotations:
    \"helm.sh/resource-policy\": keep
  {{- else }}
  annotations:
    owner: {{ .Release.Name | quote }}
  {{- end }}
  labels:
    {{- include \"labels\" (dict \"a\" \"}}\") | nindent 4 }}
  {{- /* a comment
  of two lines */}}
";

fn chart() -> Project {
    let project = Project::with_settings(
        &format!("output = \"{FILE}\"\nin-place = true"),
        &kube("Ferry", "seats: bool,"),
    );
    let plain = project.run("generate -o -").ok().out;
    let body = plain.split_once("---\n").unwrap().1.replace("metadata:\n", METADATA);
    project.write("chart/Chart.yaml", "name: chart");
    project.write(FILE, &format!("{{{{- if .Values.install }}}}\n{body}{{{{- end }}}}\n"));
    project
}

fn actions(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.contains("{{") && !line.contains("description")).collect()
}

#[test]
fn a_current_template_keeps_its_bytes() {
    for newline in ["\n", "\r\n"] {
        let project = chart();
        let before = project.read(FILE).replace('\n', newline);
        project.write(FILE, &before);
        project.run("generate --check").quiet();
        project.run("generate").quiet();
        assert_eq!(project.read(FILE), before);
    }
}

#[test]
fn new_fields_and_kinds_land_inside_the_condition_as_text() {
    let project = chart();
    let before = project.read(FILE);
    let source = kube("Ferry", "seats: bool,\n/// Such as {{ .name }}.\nzone: bool")
        .replace("kind =", "status = \"Status\", kind =");
    project.write(
        "src/lib.rs",
        &(source + "#[derive(JsonSchema)] pub struct Status {}\n" + &kube("Dock", "")),
    );
    project.run("generate").ok();
    let after = project.read(FILE);
    assert_eq!(actions(&after), actions(&before));
    assert!(after.contains("Such as {{ \"{{\" }} .name }}.") && after.contains("kind: Dock"));
    assert!(after.ends_with("{{- end }}\n"));
    project.run("generate --check").ok();
}

#[test]
fn a_value_that_the_chart_gives_stays() {
    let project = chart();
    project.replace(FILE, "served: true", "served: {{ .Values.served }}");
    project.replace("src/lib.rs", "seats", "decks");
    project.run("generate").quiet();
    assert!(
        project.read(FILE).contains("served: {{ .Values.served }}\n")
            && project.read(FILE).contains("decks:")
    );
}

#[test]
fn an_edit_that_would_lose_or_cross_an_action_is_refused() {
    let seats = "              seats:\n                type: boolean\n";
    let guarded =
        format!("              {{{{- if .Values.seats }}}}\n{seats}              {{{{- end }}}}\n");
    for fields in ["zone: bool", "seats: bool, zone: bool"] {
        let project = chart();
        project.replace(FILE, seats, &guarded);
        let before = project.read(FILE);
        project.write("src/lib.rs", &kube("Ferry", fields));
        project.run("generate").says(1, &["cannot be updated in place", FILE]);
        assert_eq!(project.read(FILE), before);
    }
    let project = chart();
    project.append(FILE, "{{ unclosed");
    project.run("generate").says(1, &["never closed", FILE]);
}
