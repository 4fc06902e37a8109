extends AudioStreamPlayer
## Plays short tunes, which it makes from a sine wave so that the sample needs no sound files.

const RATE := 22050
const NOTE_SAMPLES := 2400


## Each note is in semitones from concert A.
func chime(notes: Array) -> void:
	var samples := PackedByteArray()
	samples.resize(notes.size() * NOTE_SAMPLES * 2)
	for note in notes.size():
		var step := TAU * 440.0 * pow(2.0, notes[note] / 12.0) / RATE
		for i in NOTE_SAMPLES:
			var loudness := minf(i / 100.0, 1.0 - float(i) / NOTE_SAMPLES)
			samples.encode_s16((note * NOTE_SAMPLES + i) * 2, int(6000 * loudness * sin(i * step)))
	var wave := AudioStreamWAV.new()
	wave.format = AudioStreamWAV.FORMAT_16_BITS
	wave.mix_rate = RATE
	wave.data = samples
	stream = wave
	play()
