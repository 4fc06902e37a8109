"""Which key a server proves itself with, before and after SIGHUP."""
import os
import re
import ssl
import subprocess
import unittest

import dtls
import fixture
import harness
import web
from certificates import Certificate
from fixture import FINGERPRINT


class Case(fixture.Case):
    def serve_with(self, certificate):
        self.certificate_path, self.key_path = certificate.write(self.folder)
        return self.serve("--tls-cert", self.certificate_path, "--tls-key", self.key_path,
                          *web.HTTP)

    def https_certificate(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with context.wrap_socket(web.dial(self.server), server_hostname="localhost") as link:
            return link.getpeercert(binary_form=True)

    def s_client(self, root, *flags):
        return subprocess.run(
            ["openssl", "s_client", "-dtls1_2", "-connect", self.server.address, "-brief",
             "-CAfile", root, "-verify_return_error", *flags], text=True, timeout=harness.TIMEOUT,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def assert_verifies(self, root, host_name):
        done = self.s_client(root, "-servername", host_name, "-verify_hostname", host_name)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertIn("Verification: OK", done.stdout)


class DerivedKey(Case):
    def root_of(self, secret):
        root = self.folder / f"{secret.name}.pem"
        root.write_text(fixture.tripline("fingerprint", "--secret-file", secret, "--pem").stdout)
        return root

    def test_the_commands_of_the_manual_complete_a_handshake(self):
        server = self.serve()
        section = (harness.SOURCE / "docs/protocol.md").read_text().partition("\n## DTLS\n")[2]
        commands = re.findall(r"^\$ (.*)", section.split("```")[1], re.MULTILINE)
        script = " && ".join(commands)
        self.assertIn("127.0.0.1:7777", script)
        path = os.path.dirname(harness.program("tripline")) + os.pathsep + os.environ["PATH"]
        done = subprocess.run(script.replace("127.0.0.1:7777", server.address), shell=True,
                              cwd=self.folder, env=harness.environment(PATH=path), text=True,
                              stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=harness.TIMEOUT)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("Protocol version: DTLSv1.2", done.stderr)
        self.assertIn("Verification: OK", done.stderr)

    def test_servers_with_one_secret_have_one_key_and_one_root(self):
        root = self.root_of(self.secret)
        for _ in range(2):
            self.serve()
            self.assertEqual(self.key_for(), FINGERPRINT)
            self.assert_verifies(root, dtls.key_name(FINGERPRINT))
        other = self.folder / "other"
        other.write_text("another secret, also of over 32 bytes")
        self.assertIn("certificate verify failed", self.s_client(self.root_of(other)).stdout)

    def test_servers_without_a_secret_have_keys_of_their_own(self):
        keys = set()
        for _ in range(2):
            self.serve(has_secret=False)
            keys.add(self.key_for())
        self.assertEqual(len(keys), 2)


class OwnCertificate(Case):
    def test_an_rsa_chain_that_is_larger_than_a_datagram(self):
        root = Certificate("rsa")
        leaf = Certificate("rsa", issuer=Certificate("rsa", issuer=root))
        self.serve_with(leaf)
        link = self.join("ann").link
        self.assertEqual(link.session.fingerprint(), leaf.fingerprint)
        chain = link.session.ssl.get_peer_cert_chain()
        self.assertEqual(len(chain), 3)
        self.assertGreater(2 * len(leaf.der), dtls.MAX_DATAGRAM)
        self.assertLessEqual(max(map(len, link.received)), dtls.MAX_DATAGRAM)
        (self.folder / "root.pem").write_bytes(root.pem)
        self.assert_verifies(self.folder / "root.pem", "localhost")
        self.assertEqual(self.key_for(FINGERPRINT), FINGERPRINT)

    def test_an_ed25519_key_serves_only_https(self):
        given = Certificate("ed25519")
        self.assertIn("serves only HTTPS", self.serve_with(given).log())
        self.assertEqual(self.https_certificate(), given.der)
        self.assertEqual([self.key_for(), self.key_for(given.fingerprint)], [FINGERPRINT] * 2)

    def test_a_curve_is_used_only_if_a_handshake_can_agree_on_it(self):
        for kind, is_used in ("p521", True), ("secp256k1", False), ("brainpool", False):
            given = Certificate(kind)
            self.assertEqual("serves only HTTPS" not in self.serve_with(given).log(), is_used)
            self.assertEqual(self.key_for(), given.fingerprint if is_used else FINGERPRINT)


class Reloading(Case):
    def reload(self, certificate):
        certificate.write(self.folder)
        self.hang_up(f"whose fingerprint is {certificate.fingerprint}")
        self.assertEqual(self.https_certificate(), certificate.der)

    def assert_keys(self, current, previous=None, forgotten=None):
        for held in filter(None, [current.fingerprint, previous and previous.fingerprint]):
            self.assertEqual(self.key_for(held), held)
            self.assertEqual(self.key_for(held.upper()), held)
        self.assertEqual(self.key_for(FINGERPRINT), FINGERPRINT)
        self.assertEqual(self.key_for(), current.fingerprint)
        self.assertEqual(self.key_for(forgotten.fingerprint if forgotten else "0" * 64),
                         current.fingerprint)

    def test_a_client_chooses_among_the_current_the_replaced_and_the_derived_key(self):
        first, second, third = Certificate(), Certificate("p384"), Certificate()
        self.serve_with(first)
        ann = self.join("ann")
        self.assert_keys(first)
        self.reload(second)
        self.assert_keys(second, first)
        self.reload(Certificate(key=second.key))
        self.assert_keys(second, first)
        bob = self.join("bob")
        self.reload(third)
        self.assert_keys(third, second)
        for _ in range(6):
            self.reload(latest := Certificate())
        self.assert_keys(latest, first)
        self.reload(latest := Certificate())
        self.assert_keys(latest, second, forgotten=first)
        self.assert_served(ann, bob)

    def test_faulty_files_change_nothing(self):
        first, second, other = Certificate(), Certificate(), Certificate()
        self.serve_with(first)
        self.reload(second)
        ann = self.join("ann")
        bad_certificate = f'cannot use --tls-cert "{self.certificate_path}": '
        bad_key = f'cannot use --tls-key "{self.key_path}": '
        weak = Certificate("rsa512")
        for certificate, key, error in [
                (other.pem, second.key_pem(), bad_key + "it is not the key of"),
                (other.pem, Certificate("ed25519").key_pem(), bad_key + "it is not the key of"),
                (other.pem, other.key_pem(b"passphrase"), bad_key + "it has a passphrase"),
                (other.pem, other.pem, bad_key + "it must be a private key"),
                (other.pem + first.pem[:200], other.key_pem(), bad_certificate + "it must be"),
                (other.key_pem(), other.pem, bad_certificate + "it must be"),
                (b"", other.key_pem(), bad_certificate + "it must be"),
                (weak.pem, weak.key_pem(), bad_certificate + "ee key too small")]:
            self.certificate_path.write_bytes(certificate)
            self.key_path.write_bytes(key)
            self.hang_up(error)
        self.key_path.unlink()
        self.hang_up("cannot read --tls-key")
        self.assert_keys(second, first, forgotten=other)
        self.assertEqual(self.https_certificate(), second.der)
        self.assert_served(ann)

    def test_a_key_is_named_after_its_certificate_however_its_own_file_encodes_it(self):
        first, second = Certificate(), Certificate()
        self.serve_with(second)
        first.write(self.folder)
        self.key_path.write_bytes(subprocess.run(
            ["openssl", "ec", "-conv_form", "compressed"], input=first.key_pem(), check=True,
            capture_output=True).stdout)
        self.hang_up("reloaded --tls-cert")
        self.reload(second)
        self.assertEqual(self.key_for(first.fingerprint), first.fingerprint)


if __name__ == "__main__":
    unittest.main()
