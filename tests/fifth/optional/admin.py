from marshmallow import Schema, fields

from service.admin.routing import Call, route


class Purse(Schema):
    coins = fields.Integer()


@route("GET", "/coin/purse", reply=Purse)
def purse(call: Call):
    """Count the coins."""
    return call.run(lambda action: {"coins": 3})
