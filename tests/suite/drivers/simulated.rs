//! Runs `simulate` in a scratch folder, and reads its report and its stored run.

use serde_json::Value;

use crate::support::Folder;

pub const POOL: &str = include_str!("../../../examples/pool.wf");

pub struct Simulated {
    pub status: i32,
    pub report: Value,
    /// The steps of the run that `--trace` stored.
    pub steps: Vec<Value>,
}

impl Simulated {
    pub fn in_folder(folder: &Folder, arguments: &str) -> Self {
        let output = folder.run(&format!(
            "simulate {arguments} --format json --trace run.jsonl"
        ));
        let report = output.json();
        assert!(report["runs"].is_u64(), "{arguments}: {}", output.stdout);
        let trace = folder.read("run.jsonl");
        let steps = trace.lines().skip(1);
        Self {
            status: output.status,
            report,
            steps: steps
                .map(|line| serde_json::from_str(line).unwrap())
                .collect(),
        }
    }

    /// With the names in `source` made known.
    pub fn of(source: &str, arguments: &str) -> Self {
        let folder = Folder::new().with("case.wf", source);
        Self::in_folder(&folder, &format!("--use case.wf {arguments}"))
    }

    pub fn pool(arguments: &str) -> Self {
        Self::of(POOL, &format!("--workflow pool {arguments}"))
    }

    /// The properties that some run violated. No run may have reached a limit.
    #[track_caller]
    pub fn violated(&self) -> Vec<&str> {
        assert_eq!(
            self.report["inconclusive"]["runs"], 0,
            "{:#}",
            self.report["setup"]
        );
        let properties = self.report["properties"].as_object().unwrap();
        let violated = properties
            .iter()
            .filter(|(_, found)| found["violations"] != 0);
        violated.map(|(name, _)| name.as_str()).collect()
    }

    #[track_caller]
    pub fn assert_clean(&self) -> &Self {
        assert!(self.violated().is_empty(), "{:#}", self.report);
        assert_eq!(self.status, 0);
        self
    }

    pub fn mean(&self, metric: &str) -> f64 {
        self.report["metrics"][metric]["mean"].as_f64().unwrap()
    }

    /// The stored run's writes, each as `task state owner`, without the owner if there is none.
    pub fn writes(&self) -> Vec<String> {
        let writes = self
            .steps
            .iter()
            .filter_map(|step| step["writes"].as_array());
        let words = |write: &Value| {
            let words = ["task", "state", "owner"].map(|key| write[key].as_str());
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        writes.flatten().map(words).collect()
    }
}
