extends RefCounted
## Decides whether a connection is encrypted, and which server it accepts.
##
## Godot checks a server by a chain of certificates and a host name, and cannot pin a key. So the
## key in a token's [code]srv[/code] is trusted through the root that signs it, whose subject has
## that key's host name.

const Endpoint := preload("endpoint.gd")

const HOW_TO_TRUST := (
		'save the output of "tripline fingerprint --secret-file FILE --pem" in your project as '
		+ "root.crt, and set it as the TriplineClient's `certificate`"
)

var _certificate: X509Certificate
var _allows_plaintext: bool
var _derived_name := ""
var _must_encrypt := false


## How to connect to one node.
class Terms:
	## It is null for a plain connection.
	var tls: TLSOptions
	## The name in the server's certificate.
	var host_name := ""
	var is_loopback_only := false
	## It is null unless there is no safe way to connect.
	var refusal: TriplineFailure


func _init(certificate: X509Certificate, allows_plaintext: bool) -> void:
	_certificate = certificate
	_allows_plaintext = allows_plaintext
	_must_encrypt = certificate != null
	if certificate:
		_derived_name = _name_under_root(certificate)


func terms_for(node: Endpoint, token: String) -> Terms:
	var terms := Terms.new()
	var needs_privacy := token and not _allows_plaintext
	terms.host_name = node.host
	if node.scheme == "wss":
		terms.tls = TLSOptions.client(null if _derived_name else _certificate)
	elif node.scheme == "ws":
		if needs_privacy and not node.is_loopback():
			terms.refusal = TriplineFailure.new("forbidden", (
					"a token is not sent over ws:// beyond loopback: use wss://, or set "
					+ "`allow_plaintext` on a private network"))
	elif _must_encrypt or _names_a_key(token) or (needs_privacy and not node.is_loopback()):
		_encrypt_enet(terms, node)
	else:
		terms.is_loopback_only = needs_privacy
	return terms


func _encrypt_enet(terms: Terms, node: Endpoint) -> void:
	_must_encrypt = true # No redirect and no later token may undo that.
	terms.tls = TLSOptions.client(_certificate)
	if _derived_name:
		terms.host_name = _derived_name
	elif not _certificate and (node.is_loopback() or node.host.is_valid_ip_address()):
		terms.refusal = TriplineFailure.new("forbidden", (
				"the token needs an encrypted connection, and nothing says which server to trust: "
				+ HOW_TO_TRUST))


static func _names_a_key(token: String) -> bool:
	var claims := JSON.new()
	var text := _decode_base64(token.get_slice(".", 1)).get_string_from_ascii()
	return claims.parse(text) == OK and claims.data is Dictionary and "srv" in claims.data


static func _name_under_root(certificate: X509Certificate) -> String:
	var path := certificate.resource_path
	var has_file := path.get_extension() == "crt" # Godot 4.6 logs an error in save_to_string.
	var pem := FileAccess.get_file_as_string(path) if has_file else certificate.save_to_string()
	var digits := pem.get_slice("CERTIFICATE-----", 1).get_slice("-", 0)
	var bytes := _decode_base64(digits.strip_escapes().replace(" ", ""))
	for at in bytes.size():
		bytes[at] = clampi(bytes[at], 1, 127) # A zero would end the text.
	var subject := RegEx.create_from_string(r"Root of ([\da-f]{32}\.tripline)")
	var found := subject.search(bytes.get_string_from_ascii())
	return found.get_string(1) if found else ""


# Takes both alphabets, with or without padding. Marshalls logs an error for any other text.
static func _decode_base64(text: String) -> PackedByteArray:
	var digits := text.replace("-", "+").replace("_", "/").rstrip("=")
	if digits.length() % 4 == 1 or not RegEx.create_from_string(r"^[A-Za-z\d+/]+\z").search(digits):
		return PackedByteArray()
	return Marshalls.base64_to_raw(digits + "=".repeat(posmod(-digits.length(), 4)))
