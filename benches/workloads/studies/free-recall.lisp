;;; free-recall: lists are studied with rehearsal and recalled, over a grid of two parameters set before each reset.
(clear-all)
(defparameter *size* 22)

(defvar *noise* 0.3)
(defvar *threshold* 0)
(defvar *said* nil)
(defparameter *words* (loop for number below 60 collect (intern (format nil "WORD~d" number))))

(define-model learner
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp-fct (list :esc t :bll 0.5 :ol nil :ans *noise* :rt *threshold* :lf 0.3 :mas 3 :ga 1
                 :declarative-num-finsts 15 :declarative-finst-span 40))
  (chunk-type item word list)
  (chunk-type task step list cue)
  (define-chunks (study) (recall) (done) (today))
  (define-chunks-fct (mapcar #'list *words*))
  (loop for (word next) on *words* while next do (add-sji-fct (list (list word next 1.5))))
  (p rehearse =goal> step study list =list ?retrieval> state free buffer empty ==> +retrieval> list =list)
  (p rehearsed =goal> step study =retrieval> ==>)
  (p try =goal> step recall list =list ?retrieval> state free buffer empty - state error
   ==> +retrieval> list =list :recently-retrieved nil)
  (p say =goal> step recall =retrieval> word =word ==> =goal> cue =word !eval! (push =word *said*))
  (p give-up =goal> step recall ?retrieval> state error ==> =goal> step done))

(defun one-list (seed)
  (reset)
  (sgp-fct (list :seed (list seed 0)))
  (let ((words (subseq (permute-list *words*) 0 12)))
    (goal-focus (step study list today))
    (dolist (word words)
      (add-dm-fct `((isa item word ,word list today)))
      (run-full-time 1))
    (setf *said* nil)
    (mod-focus step recall)
    (run 30)
    (mapcar (lambda (word) (if (member word *said*) 1 0)) words)))

(dolist (noise '(0.2 0.4 0.6))
  (dolist (threshold '(-1 -0.5 0))
    (setf *noise* noise *threshold* threshold)
    (format t "free-recall ~a ~a:~{ ~d~}~%" noise threshold
            (apply #'mapcar #'+ (loop for seed from 1 to *size* collect (one-list seed))))))
