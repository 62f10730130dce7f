"""Builds made-up routing evidence, with true hashes."""

import json
from dataclasses import dataclass, field
from hashlib import sha256

FULL_MASK = [
    *("verifier_pass_rate", "lint_regression", "typecheck_regression", "coverage_regression"),
    *("security_regression", "scope_violation", "repeated_repair", "intervention"),
]
TIERS = {"big": "tier1", "lean": "tier1", "local": "tier2"}
BOUND_FILES = {
    "routing-runs.jsonl": "routing_runs_sha256",
    "outcome-matrix.json": "outcome_matrix_sha256",
    "report.json": "report_sha256",
    "task-descriptors.json": "task_descriptors_sha256",
    "profile-policy.json": "profile_policy_sha256",
}
_NO_DELEGATION = {"delegated": False} | dict.fromkeys(
    [
        *("packet_id", "packet_digest", "builder_id", "builder_tier", "builder_provider", "builder_model"),
        *("delegated_lines", "reconciliation_diff_lines"),
    ]
)


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def file_hash(content):
    return "sha256:" + sha256(content).hexdigest()


def registry(*profiles, enabled=True):
    """Each profile is an id, a tier, a priority and roles."""
    profiles = profiles or [(name, tier, 10 * n, ["build"]) for n, (name, tier) in enumerate(TIERS.items(), 1)]
    tables = [
        f'[[profiles]]\nid = "{name}"\ncapability_tier = "{tier}"\npriority = {priority}\nroles = {json.dumps(roles)}\n'
        for name, tier, priority, roles in profiles
    ]
    return "\n".join([f"schema_version = 1\n\n[policy]\nenabled = {json.dumps(enabled)}\n", *tables])


@dataclass
class Task:
    """Figures are a quality and a cost. By default no candidate beats the router."""

    id: str
    router: tuple = (1.0, 0.4)
    best: tuple = (1.0, 0.4)
    cheapest: tuple = (0.5, 0.1)
    cheapest_profile: object = "lean"
    chain: tuple = ("big",)
    rejected: tuple = ()
    trials: int = 3
    # The cheapest arm's figures in the trials where they differ.
    cheapest_trials: dict = field(default_factory=dict)
    task_class: str = "one_file"
    route_class: str = "tier1_only"
    file_scope: int = 1
    is_described: bool = True
    is_verified: bool = True
    has_logs: bool = True


def switch(task_id, profile="lean", **options):
    """A task that the cheapest arm does as well for less."""
    return Task(task_id, cheapest=(1.0, 0.1), cheapest_profile=profile, **options)


class EvidenceBuilder:
    """Change an attribute before `write` to keep the hashes true, or a written file to break them."""

    def __init__(self, tasks, revision="r1", tiers=TIERS):
        identities = [
            {"profile_id": name, "backend": "claude-code", "provider": "example", "tool_profile": "full"}
            | {"requested_model": f"model-{name}", "effective_model": f"model-{name}", "endpoint": None}
            for name in tiers
        ]
        self._tiers = tiers
        self._stamp = {
            "registry_digest": "registry-1",
            "preset_digest": file_hash(b"preset"),
            "task_set_revision": revision,
            "toolchain_digest": "toolchain-1",
        }
        fingerprint = self._stamp | {"execution_identity": identities}
        trials = max(task.trials for task in tasks)
        self.records = [self._record(task, trial) for task in tasks for trial in range(task.trials)]
        self.logs = {each["evidence_ref"]: b"4 passed\n" for record in self.records for each in record["verifiers"]}
        arms = {name: _arm(name, tasks) for name in ("cct_router", "always_best", "always_cheapest", "oracle")}
        self.report = {
            "schema_version": 1,
            "quality_fn": "v1",
            "components_included": list(FULL_MASK),
            "cost_basis": "measured",
            "preset_digest": self._stamp["preset_digest"],
            "fingerprint": fingerprint,
            "arms": arms,
            "pareto": {"status": "ok", "frontier": _frontier(arms)},
        }
        self.matrix = {
            "schema_version": 1,
            "fingerprint": fingerprint,
            "tasks": [task.id for task in tasks],
            "trials": trials,
            "trial_seeds": list(range(trials)),
            "cost_basis": "measured",
            "cells": [
                {"task_id": task.id, "profile_id": name, "trial": n, "seed": n, "eligible": name not in task.rejected}
                for task in tasks
                for name in tiers
                for n in range(task.trials)
            ],
        }
        described = {
            task.id: {"task_class": task.task_class, "route_class": task.route_class, "file_scope": task.file_scope}
            for task in tasks
            if task.is_described
        }
        self.descriptors = described and {
            "schema_version": 1,
            "preset_digest": self._stamp["preset_digest"],
            "trials": trials,
            "descriptors": described,
        }
        profiles = {name: {"capability_tier": tier, "roles": ["build"]} for name, tier in tiers.items()}
        self.policy = {"schema_version": 1, "registry_digest": "registry-1", "profiles": profiles}
        self.manifest = {"schema_version": 1, "fingerprint": fingerprint}

    def write(self, folder, spell=lambda content: content):
        """Returns the set's id. `spell` changes each file's bytes before they are hashed."""
        files = {
            "routing-runs.jsonl": spell(b"".join(canonical(record) + b"\n" for record in self.records)),
            "outcome-matrix.json": spell(canonical(self.matrix) + b"\n"),
        }
        sources = {BOUND_FILES[name]: file_hash(content) for name, content in files.items()}
        rest = {
            "report.json": {"source_artifacts": sources} | self.report,
            "task-descriptors.json": self.descriptors,
            "profile-policy.json": self.policy,
        }
        files |= {name: spell(canonical(value) + b"\n") for name, value in rest.items() if value}
        hashes = {
            "artifacts": {BOUND_FILES[name]: file_hash(content) for name, content in files.items()},
            "evidence_files": {ref: file_hash(content) for ref, content in self.logs.items()},
        }
        files["manifest.json"] = spell(canonical(hashes | self.manifest) + b"\n")
        for name, content in (files | self.logs).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return sha256(files["manifest.json"]).hexdigest()

    def _record(self, task, trial):
        verifier = {"command": "pytest", "exit_status": 0, "evidence_ref": f"logs/{task.id}-{trial}.txt"}
        unchanged = {"before": None, "after": None}
        return self._stamp | {
            "schema_version": 1,
            "task_id": task.id,
            "trial": trial,
            "trial_seed": trial,
            "mode": "cct_router",
            "profile_id": None,
            "routing_decisions": [self._decision(task, name) for name in task.chain],
            "tokens": {"input": 900, "output": 200},
            "cost": {"value": task.router[1] or 0, "provenance": "measured"},
            "baseline": {"lint_passed": True, "typecheck_passed": None},
            "quality_gates": {"coverage": unchanged, "security": {"findings_by_severity": unchanged}},
            "verifiers": [verifier] if task.has_logs else [],
            "tier2": dict(_NO_DELEGATION),
            "reconciliation": None,
            **{
                name: []
                for name in ("injected_events", "scope_violations", "repair_cycles", "interventions", "rollbacks")
            },
        }

    def _decision(self, task, selected):
        verdicts = dict.fromkeys(self._tiers, "eligible") | dict.fromkeys(task.rejected, "rejected")
        return {
            "considered": [
                {"id": name, "verdict": verdict, "reason": "priority", "state": "healthy"}
                for name, verdict in (verdicts | {selected: "selected"}).items()
            ],
            "selected": selected,
            "reason": "priority",
            "route_class": task.route_class,
            "requested_model": f"model-{selected}",
            "effective_model": f"model-{selected}" if task.is_verified else None,
            **dict.fromkeys(("endpoint", "failure_classification", "provisional_outcome")),
        }


def _arm(name, tasks):
    figures = {}
    for task in tasks:
        known = [point for point in (task.router, task.best, task.cheapest) if None not in point]
        ceiling = max(known, key=lambda point: (point[0], -point[1]))
        point = {"cct_router": task.router, "always_best": task.best, "always_cheapest": task.cheapest}.get(
            name, ceiling
        )
        differing = task.cheapest_trials if name == "always_cheapest" else {}
        per_trial = [{"trial": trial, **_named(differing.get(trial, point))} for trial in range(task.trials)]
        figures[task.id] = {**_named(point), "per_trial": per_trial}
    quality, cost = (
        round(sum(each[key] or 0 for each in figures.values()) / len(tasks), 6) for key in ("quality", "cost")
    )
    selections = {
        "always_best": {task.id: "big" for task in tasks},
        "always_cheapest": {task.id: task.cheapest_profile for task in tasks},
    }
    return {
        "quality": quality,
        "metrics": {"verifier_pass_rate": quality},
        "cost": {"value": cost, "status": "ok", "reason": None},
        "insufficient": {},
        "selections": selections.get(name, {}),
        "tasks": figures,
    }


def _named(point):
    return {"quality": point[0], "cost": point[1]}


def _frontier(arms):
    points = {name: (arm["quality"], arm["cost"]["value"]) for name, arm in arms.items() if name != "oracle"}
    return [
        {"arm": name, **_named(point)}
        for name, point in points.items()
        if not any(other != point and other[0] >= point[0] and other[1] <= point[1] for other in points.values())
    ]
