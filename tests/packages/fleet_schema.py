"""A JSON schema for an Agones fleet that refuses unknown fields. The pod's part is made from the
models of Kubernetes' own client, and the rest follows Agones' reference for the fields we use."""
import re

from kubernetes.client import models

SCALARS = {"str": "string", "int": "integer", "bool": "boolean"}


def record(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required),
            "additionalProperties": False}


def one_of(*words):
    return {"enum": list(words)}


def integer(minimum, maximum=2**31):
    return {"type": "integer", "minimum": minimum, "maximum": maximum}


def of_model(name):
    if name in SCALARS:
        return {"type": SCALARS[name]}
    if item := re.fullmatch(r"list\[(.+)\]", name):
        return {"type": "array", "items": of_model(item[1])}
    if value := re.fullmatch(r"dict\(str, (.+)\)", name):
        return {"type": "object", "additionalProperties": of_model(value[1])}
    if name in ("object", "datetime"):
        return {}
    model = getattr(models, name)
    return record(**{key: of_model(model.openapi_types[attribute])
                     for attribute, key in model.attribute_map.items()})


GAME_SERVER = record(
    "template",
    ports={"type": "array", "items": record(
        name=of_model("str"), portPolicy=one_of("Dynamic", "Static", "Passthrough"),
        protocol=one_of("UDP", "TCP", "TCPUDP"), containerPort=integer(1, 65535))},
    health=record(initialDelaySeconds=integer(0), periodSeconds=integer(0),
                  failureThreshold=integer(1)),
    eviction=record(safe=one_of("Always", "OnUpgrade", "Never")),
    template=of_model("V1PodTemplateSpec"))

FLEET = record(
    "apiVersion", "kind", "metadata", "spec",
    apiVersion=one_of("agones.dev/v1"), kind=one_of("Fleet"), metadata=of_model("V1ObjectMeta"),
    spec=record(
        "template",
        replicas=integer(0), scheduling=one_of("Packed", "Distributed"),
        strategy=record(type=one_of("Recreate", "RollingUpdate"),
                        rollingUpdate=record(maxSurge=integer(1), maxUnavailable=integer(1))),
        template=record("spec", spec=GAME_SERVER)))
