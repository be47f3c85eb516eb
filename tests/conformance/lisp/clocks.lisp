; The internal clock is small enough for single floats, and the universal one gives the date.
(let ((start (get-internal-real-time)))
  (format t "~a~%" (> (+ start (* 1.0 internal-time-units-per-second)) start (- start 1e6))))
(format t "~a~%" (< 2020 (nth-value 5 (decode-universal-time (get-universal-time))) 2200))
