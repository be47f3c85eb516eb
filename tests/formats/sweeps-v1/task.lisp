(defvar *slope* 0.5)
(defvar *size* 1)
(defun trial () (list :latency (+ (* *slope* *size*) (random 0.01)) :hit (< (random 1.0) 0.5)))
